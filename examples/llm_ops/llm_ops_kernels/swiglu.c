#include <math.h>
#include <stddef.h>

/* x holds `rows` rows of `width` gates and then `width` values. */
void swiglu(const float *x, float *y, size_t rows, size_t width) {
  for (size_t row = 0; row < rows; row++, x += 2 * width, y += width)
    for (size_t i = 0; i < width; i++)
      y[i] = x[i] / (1 + expf(-x[i])) * x[width + i];
}
