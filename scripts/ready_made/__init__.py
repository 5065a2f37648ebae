"""How the ready-made pipeline is trained and scored. docs/model-card.md gives the reasons."""
