# Copied into each new home as dagster/dagster.yaml; edit that copy to change one home.
telemetry:
  enabled: false

nux: # the sign-up form that Dagster would open first
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 2 # each run already uses every core

compute_logs: # capturing standard output starts four processes a run, and no asset prints
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

retention:
  sensor:
    purge_after_days:
      skipped: 1
