"""Writes the table that botmux.services.reader.reading.span_features.PartsOfSpeech reads."""

from pathlib import Path

import numpy as np

from botmux.language.words import chinese_segmenter
from botmux.runtime.release.files import write_arrays
from botmux.services.reader.reading.span_features import word_code


def write_parts_of_speech(folder: Path) -> None:
    with chinese_segmenter().get_dict_file() as file:
        fields = file.read().decode().split()
    codes, rows = np.unique(np.fromiter(map(word_code, fields[::3]), np.uint32), return_index=True)
    write_arrays(folder, codes=codes, tags=np.array(fields[2::3], "S2")[rows])
