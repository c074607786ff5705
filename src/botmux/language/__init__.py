"""What botmux knows of Chinese and English: folding, words, correction, word classes and typed values."""
