"""What communities look like: diversity, composition and similarity."""

from core.analyses.overview.ordination import PCOA

__all__ = ["PCOA"]
