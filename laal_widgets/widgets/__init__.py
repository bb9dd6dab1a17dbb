"""The only layer that knows of anywidget and ipywidgets."""
