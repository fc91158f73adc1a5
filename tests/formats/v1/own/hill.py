from rondo_launch import Game


class KingOfTheHill(Game):
    x: float = 0.5

    def score(self, scene):
        hill = scene.size.new_tensor([self.x, 0.25])
        return (scene.red - hill).norm(dim=-1).amin(1) - (scene.blue - hill).norm(dim=-1).amin(1)

    def targets(self, scene, team):
        return scene.size.new_tensor([self.x, 0.25, 1]).expand(scene.size.shape[0], 1, 3)
