"""Everything that outlives a request: uploads, workspaces and results."""
