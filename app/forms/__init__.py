"""Between the workspace's forms and a spec."""
