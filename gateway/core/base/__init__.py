"""What every subject uses: time, ids, logs, refusals and limits."""
