"""A shop's two tools, as an MCP server. Each conversation starts with fresh orders."""

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("shop")
orders = {"5512": {"item": "kettle", "price": "$40", "status": "delivered"}}


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def find_order(order: str) -> dict[str, str]:
    """Looks up an order by its number."""
    if order not in orders:
        raise ToolError(f"there is no order {order}")
    return orders[order]


@server.tool()
def refund(order: str) -> str:
    """Refunds an order. This cannot be undone."""
    found = find_order(order)
    if found["status"] == "refunded":
        raise ToolError(f"order {order} was refunded already")
    found["status"] = "refunded"
    return f"Refunded {found['price']}."


if __name__ == "__main__":
    server.run()
