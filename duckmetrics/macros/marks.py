"""How our macros are told from a user's. It imports nothing, so that the shell starts quickly."""

PRIVATE = "_duckmetrics_"
SIGNATURE = "(duckmetrics)"  # ends the comment of each public macro, and so marks it as ours
# A backup has no comments, but the body of each macro in it holds the prefix.
IS_OURS = (
    f"(starts_with(function_name, '{PRIVATE}') OR"
    f" coalesce(ends_with(comment, '{SIGNATURE}'), contains(macro_definition, '{PRIVATE}'), false))"
)
ANOFOX_PREFIX = "anofox_fcst_"
