# What mandoc objects to in lowdown's output: the font C, and a paragraph break just after a heading.
# Run with -z, so that a page is one piece of text.
s/\\fC/\\f(CR/g
s/\(\n\.S[HS]\n[^\n]*\)\n\.[LP]P/\1/g
