id: validation-error
# The dates are the wrong way round, which the console refuses.
goal: Export the Monthly Usage report from 2026-03-31 to 2026-01-01.
expected: {final_status: needs_human, stopped_by: agent}
