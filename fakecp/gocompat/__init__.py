"""What has to behave as Go does: times and durations, JSON and its errors, formats, patterns, cron."""
