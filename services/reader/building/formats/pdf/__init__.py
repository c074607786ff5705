"""PDF files: pdfplumber gives the words and the ruled tables, and type and position give the rest."""
