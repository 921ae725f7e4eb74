"""SmolVLM, the reasoner that the selector is fitted to, in the forms that run fastest."""
