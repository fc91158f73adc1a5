"""An embodiment is how one kind of robot lies in MuJoCo's arrays, takes commands and is randomised."""
