"""Work queues, the workers that drain them, and what a controller is given."""
