# For a formula whose steps could overflow in 16 bits, or lose their digits, though its
# result fits. Arithmetic with one operand that is cast to `wide` is done in that dtype.
let:
  wide: "'float32' if T in ('float16', 'bfloat16') else T"
