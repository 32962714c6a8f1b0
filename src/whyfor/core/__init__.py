"""What every feature stands on: results, intervals, the run cache, jobs and executors."""
