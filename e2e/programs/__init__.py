"""`--program`: a command of this machine as it finds itself in a pod."""
