"""The files under .specs/, through which controller and judges talk."""
