"""Plotly figures, each defined once for the live panels and for export."""
