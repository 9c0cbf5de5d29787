"""What Pyro's inference must give for a script's model. Importing its modules imports Pyro."""
