"""Shape functions of the bundled library. They import no numba, so graphs build fast."""
