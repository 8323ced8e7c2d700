"""What has been ingested: a ledger with the current version of every decision, and batches that hold each text once."""
