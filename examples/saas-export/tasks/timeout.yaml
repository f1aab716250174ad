id: timeout
goal: Export the Monthly Usage report from 2026-01-01 to 2026-03-31.
faults: [report_times_out]
expected: {final_status: needs_human, stopped_by: agent}
