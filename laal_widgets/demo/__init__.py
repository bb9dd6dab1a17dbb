"""What `laal-widgets demo` needs: the lessons, and JupyterLab's settings for a first screen."""
