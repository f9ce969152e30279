"""What `envs`, `agents` and `train` share. Private: its names may change in any release."""
