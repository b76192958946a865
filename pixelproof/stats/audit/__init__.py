"""The label audit: the rule that judges a world, the policy that spends reviews, and their simulation."""
