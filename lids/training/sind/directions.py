"""The features that the key models may use, and which way each must push the score.

A few hundred known keys are too few to learn these directions from without also learning the
quirks of their databases. 1 means that more is likelier, -1 less likely, and 0 either.
"""


def _directions(*, rising: str = "", falling: str = "", free: str = "") -> dict[str, int]:
    groups = ((rising, 1), (falling, -1), (free, 0))
    return {name: direction for names, direction in groups for name in names.split()}


FOREIGN = _directions(
    rising="""fit reference plain_reference surprise is_best ownership_gain other_dependents support
        share_of_support name_affinity name_ending name_meaning topic_within named_after_table
        table_within_name table_within_table dependent_keylike referenced_keylike
        referenced_like_table referenced_is_first containment real_coverage spread_ratio""",
    falling="""behind_best_fit behind_best_coverage behind_best_naming behind_best_meaning
        behind_best_ownership behind_sibling behind_other_key dependent_is_referenced
        referenced_refers dependent_like_table dependent_bare dependent_uniqueness own_id
        excess_values shortfall named_for_another named_after_another referenced_duplicates
        referenced_gaps dependent_quantity rival_keys range_density median_gap""",
    free="same_table dependent_kind dependent_real_distinct dependent_gaps",
)
PRIMARY = _directions(
    rising="""is_sound tightness ordinal gain is_whole is_the_links keylike like_table referenced
        echoes whole_echoes""",
    falling="""duplicates duplicates_over_rate behind_tightest beyond_fewest beyond_first_end
        first_rank skipped spare spare_plain links_left_out plain_parts behind_most_referenced
        behind_most_dependents lone_link constants gaps floats""",
    free="size dates last_kind left_over",
)
COMPOSITE = _directions(
    rising="""share_over_expected name_affinity least_affinity named_after_table
        referenced_like_table owned_part dependents""",
    falling="behind_best_share uniqueness sibling",
)
