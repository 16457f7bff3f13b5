"""What the macros refuse: wrong types, unequal lengths, and lists in an unknown order."""
