"""The environment, its rules and rewards, and the policy that takes steps in it."""
