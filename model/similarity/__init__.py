"""The four similarity models: their training and scoring, and what people do with them."""
