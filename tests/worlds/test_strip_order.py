def test_the_wire_is_followed_in_the_order_of_the_numbers(both_answers):
    # Strip 1 takes C to A, strip 2 takes A to E, and strip 3 takes E to D. As they lie, C would end in A.
    strips = [
        {"number": 2, "wires": [4, 1, 2, 3, 0]},
        {"number": 3, "wires": [0, 1, 2, 4, 3]},
        {"number": 1, "wires": [1, 2, 0, 3, 4]},
    ]
    assert both_answers("strip_order", {"strips": strips}) == ("D", "D")
