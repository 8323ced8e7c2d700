# Copied into each new home as dagster/dagster.yaml; edit that copy to change one home.
telemetry:
  enabled: false

nux: # the sign-up form that Dagster would open first
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 2 # each run already uses every core

python_logs:
  python_log_level: INFO

retention:
  sensor:
    purge_after_days:
      skipped: 1
