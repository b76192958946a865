"""The reviewer's API and the organiser's."""
