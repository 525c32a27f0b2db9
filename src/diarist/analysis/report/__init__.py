"""A report on many calls: roles, then a tally of each call, then tables, a workbook or a page."""

from diarist.analysis.report.tables import Report as Report
