method: average
