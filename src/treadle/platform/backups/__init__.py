"""A whole installation in one archive. docs/operating.md describes its format."""

from treadle.platform.backups.reading import restore_backup
from treadle.platform.backups.writing import write_backup

__all__ = ["restore_backup", "write_backup"]
