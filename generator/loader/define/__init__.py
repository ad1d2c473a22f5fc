"""The second stage: nodes become parts of the model. Each needs only the others' names."""
