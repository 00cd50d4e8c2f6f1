"""Because this file is here, pytest finds shop_service and rehearsal from whichever folder it is run."""
