// Quarto fills this file in as a Pandoc template, so the document itself is kept out of it.
#include "document.typ"
