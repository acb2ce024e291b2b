"""The features that the key models may use, and which way each must push the score.

The known keys are too few to learn these directions from without also learning the quirks of their
databases. 1 means that more is likelier, -1 less likely, and 0 either.
"""


def _directions(*, rising: str = "", falling: str = "", free: str = "") -> dict[str, int]:
    groups = ((rising, 1), (falling, -1), (free, 0))
    return {name: direction for names, direction in groups for name in names.split()}


PAIR = _directions(
    rising="""name_affinity name_ending name_meaning topic_within named_after_table same_name
        same_subject abbreviates_table referenced_abbreviates table_within_name table_within_table
        dependent_keylike referenced_keylike referenced_like_table referenced_is_first
        dependent_is_identifier containment real_containment row_containment real_coverage
        coverage_over_expected spread_ratio surprise range_offset reaches_top""",
    falling="""dependent_plural stray_words unsaid_words names_another_table
        referenced_names_another same_title table_likeness
        dependent_like_table dependent_bare dependent_own_id dependent_quantity
        dependent_is_amount referenced_is_amount dependent_is_row_number referenced_is_row_number
        dependent_counts_rows referenced_other_id excess_values referenced_duplicates
        referenced_missing range_density median_distance stops_short other_dataset folders_up
        folders_down distance nearer_twin has_own_child referenced_unique_namesakes""",
    free="""same_table dependent_kind referenced_kind dependent_real_distinct dependent_missing
        dependent_uniqueness dependent_rows key_values referenced_bare referenced_counter_namesakes
        dependent_other_id dependent_is_first dependent_density reaches_bottom typo_rate
        dependent_dataset_tables referenced_dataset_tables referenced_width
        referenced_table_fractions dependent_table_has_label referenced_table_has_label""",
)
FOREIGN = PAIR | _directions(
    rising="""first_score lead share_of_odds ahead_of_reverse support referenced_is_primary rooted
        returns datasets_linked kin_surprise""",
    falling="""best_competitor nearer_competitor close_competitors behind_close_naming
        behind_close_title behind_close_coverage behind_close_containment behind_close_meaning
        behind_close_width reverse_score referenced_refers dependent_is_referenced
        support_of_other_keys behind_sibling tables_reversed dependent_is_primary
        referenced_in_primary parent_referenced_at_home behind_kin_surprise behind_kin_table""",
    free="""roots sibling_score parent_is_referenced parent_refers child_is_referenced child_refers
        dependent_in_primary links_per_table share_named share_keylike links_at_home
        child_refers_at_home kin_score is_root kin_narrowed""",
)
PRIMARY = _directions(
    rising="""is_sound tightness ordinal gain is_whole is_the_links keylike like_table referenced
        echoes whole_echoes is_identifier""",
    falling="""duplicates duplicates_over_rate behind_tightest beyond_fewest beyond_first_end
        first_rank skipped spare spare_plain links_left_out plain_parts behind_most_referenced
        behind_most_dependents constants missing floats is_split_time measures other_id options
        sound_options is_amount within_whole needless""",
    free="""size dates last_kind left_over lone_link bare links other_links rows counts_rows
        counter_namesakes""",
)
COMPOSITE = _directions(
    rising="""share share_over_expected surprise name_affinity least_affinity least_ending
        named_after_table referenced_like_table table_within_table table_name_excess dependents""",
    falling="""luck name_distance behind_best_share behind_best_coverage behind_best_naming
        uniqueness part_leads_elsewhere part_is_unexplained parent_is_junction other_dataset
        distance nearer_twin has_own_child width_ratio same_header""",
    free="coverage row_ratio size same_table parts_have_parents",
)
