"""The controllers of Jobs and CronJobs."""

from fakecp.controllers.core import upstream

CONTROLLERS = (
    upstream("job-controller", "batch.job:JobController", alias="job"),
    upstream("cronjob-controller", "batch.cron_job:CronJobController", alias="cronjob"),
    upstream("ttl-after-finished-controller", "batch.expiry:FinishedJobReaper", alias="ttl-after-finished"),
)
