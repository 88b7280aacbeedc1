"""From a result to a small description of its picture, a scene, and from a scene to a figure for print."""
