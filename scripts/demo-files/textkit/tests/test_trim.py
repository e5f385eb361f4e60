import unittest

import textkit


class Test(unittest.TestCase):
    def test_trim(self):
        self.assertEqual(textkit.trim(' a '), 'a')
