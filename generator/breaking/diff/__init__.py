"""Lists the changes between two specs, without saying yet whom they break."""
