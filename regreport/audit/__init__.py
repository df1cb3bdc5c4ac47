"""What an auditor relies on: provenance, rules, privacy, the register, changes since the last review, and verify."""
