def available_cores() -> int: ...

# Language models

# Decoding

# Text
