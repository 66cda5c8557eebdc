"""Show how a file is read, without fitting anything."""

from lendwood.requests.commands import InspectRequest
from lendwood.requests.functions import takes
from lendwood.studies.inspection import Inspection, inspect_table
from lendwood.tables.read import read_table


@takes(InspectRequest)
def inspect(request: InspectRequest) -> Inspection:
    """Show how a file is read: its layout, each column's role and kind, and likely leaks.

    Without `risky`, the last column is the target only if it has two values, so that a file of
    applicants can be inspected too.

    Returns
    -------
    Inspection
    """
    table = read_table(request.data, request)
    request.tell(*table.account())
    return inspect_table(table, request)
