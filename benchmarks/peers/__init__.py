"""botmux beside Rasa, semantic-router and Haystack. docs/comparison.md gives the method."""

import sys
from pathlib import Path

# The other benchmarks are run as files, so what they share is imported from their own folder.
sys.path.append(str(Path(__file__).resolve().parent.parent))
