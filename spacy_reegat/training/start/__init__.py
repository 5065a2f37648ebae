"""Going on from a trained pipeline: `reegat train --from`."""
