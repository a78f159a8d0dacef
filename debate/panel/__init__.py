"""The meta-judge, the judge workers and the round controller."""
