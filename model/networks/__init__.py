"""The papers' networks, in plain PyTorch. docs/models.md lists where they depart from the papers."""
